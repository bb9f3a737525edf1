// Turns a tab's frames into VP8 in a WebM file, with the browser's own encoder: Playwright's needs an ffmpeg of its own.
const bigEndian = (number, length) => Uint8Array.from({ length }, (_, index) => Math.floor(number / 256 ** (length - 1 - index)) % 256);
const ebml = (id, ...parts) => {
  const body = new Blob(parts.flat().map(part => (typeof part === 'number' ? bigEndian(part, 4) : part)));
  return new Blob([Uint8Array.fromHex(`${id}01`), bigEndian(body.size, 7), body]);
};
let video;

async function addFrames(frames) {
  for (const [millis, data] of frames) {
    const picture = await decode(data);
    video ??= begin();
    const scale = Math.min(1, video.pen.canvas.width / picture.width, video.pen.canvas.height / picture.height);
    video.pen.fillRect(0, 0, video.pen.canvas.width, video.pen.canvas.height);
    video.pen.drawImage(picture, (video.pen.canvas.width - picture.width * scale) / 2, 0, picture.width * scale, picture.height * scale);
    const frame = new VideoFrame(video.pen.canvas, { timestamp: millis * 1000 });
    video.encoder.encode(frame);
    frame.close();
    picture.close();
  }
  await video.encoder.flush();
}

function begin() {
  const clusters = [];
  const pen = paper(1280, 720);
  pen.fillStyle = '#1b1f26';
  const encoder = new VideoEncoder({
    error: reportError,
    output(chunk) {
      const bytes = new Uint8Array(chunk.byteLength);
      chunk.copyTo(bytes);
      clusters.push(ebml('1f43b675', ebml('e7', chunk.timestamp / 1000), ebml('a3', Uint8Array.of(0x81, 0, 0, chunk.type === 'key' ? 0x80 : 0), bytes)));
    },
  });
  encoder.configure({ codec: 'vp8', width: 1280, height: 720, bitrate: 2e6, framerate: 10 });
  return { pen, encoder, clusters };
}

async function endVideo(millis) {
  const { encoder, clusters } = video;
  video = undefined;
  encoder.close();
  const duration = new DataView(new ArrayBuffer(8));
  duration.setFloat64(0, millis);
  const info = ebml('1549a966', ebml('2ad7b1', 1e6), ebml('4489', duration), ebml('4d80', 'Postern'), ebml('5741', 'Postern'));
  const track = ebml('ae', ebml('d7', 1), ebml('73c5', 1), ebml('83', 1), ebml('86', 'V_VP8'), ebml('e0', ebml('b0', 1280), ebml('ba', 720)));
  const file = new Blob([ebml('1a45dfa3', ebml('4282', 'webm'), ebml('4287', 2), ebml('4285', 2)), ebml('18538067', info, ebml('1654ae6b', track), clusters)]);
  return (await file.bytes()).toBase64();
}
