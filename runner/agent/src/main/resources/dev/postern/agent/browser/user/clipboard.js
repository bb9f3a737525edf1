// Runs before every page's own scripts. Chromium has one clipboard for all of its contexts, so pages read the
// requirement's own instead: a list of [media type, text], with a data URL for what is no text.
(tell, ask) => {
  const save = entries => tell(JSON.stringify(entries));
  const load = async () => new Map(JSON.parse(await ask()));
  const isText = type => type.startsWith('text/');
  const encode = (type, blob) => (isText(type) ? blob.text() : new Promise(done =>
    Object.assign(new FileReader(), { onload: event => done(event.target.result) }).readAsDataURL(blob)));
  const decode = (type, text) => new File([isText(type) ? text : Uint8Array.from(atob(text.split(',')[1]), byte => byte.charCodeAt(0))], type.replace('/', '.'), { type });

  // Only a secure page has it. A write goes to the browser first, which refuses what it would refuse a person's.
  if (self.Clipboard) {
    const { write, writeText } = Clipboard.prototype;
    Object.assign(Clipboard.prototype, {
      async writeText(text) {
        await writeText.apply(this, arguments);
        save([['text/plain', String(text)]]);
      },
      async write(items) {
        await write.call(this, items);
        const [item] = items;
        save(await Promise.all((item?.types ?? []).map(async type => [type, await encode(type, await item.getType(type))])));
      },
      readText: async () => (await load()).get('text/plain') ?? '',
      async read() {
        const entries = [...await load()].filter(([type]) => ClipboardItem.supports(type));
        return entries.length ? [new ClipboardItem(Object.fromEntries(entries.map(([type, text]) => [type, decode(type, text)])))] : [];
      },
    });
  }

  const selected = () => {
    const selection = getSelection();
    const markup = document.createElement('div');
    if (selection.rangeCount) markup.append(selection.getRangeAt(0).cloneContents());
    return String(selection) ? [['text/plain', String(selection)], ...markup.firstElementChild ? [['text/html', markup.innerHTML]] : []] : [];
  };
  const copied = event => {
    if (!event.isTrusted || event.composedPath()[0].type === 'password') return;
    const [data, given, selection] = [event.clipboardData, new Map(), selected()];
    // The data cannot be read once the event is over, and a listener may stop it on its way.
    data.setData = (type, text) => {
      given.set(/^text$/i.test(type) ? 'text/plain' : type, String(text));
      DataTransfer.prototype.setData.call(data, type, text);
    };
    setTimeout(() => {
      const entries = event.defaultPrevented ? [...given] : selection;
      if (entries.length) save(entries);
    });
  };
  const pasted = async event => {
    if (!event.isTrusted) return;
    event.preventDefault();
    event.stopImmediatePropagation();
    const [target] = event.composedPath();
    const data = new DataTransfer();
    (await load()).forEach((text, type) => (/^image\/.*/.test(type) && text.startsWith('data:') ? data.items.add(decode(type, text)) : data.setData(type, text)));
    const reaching = { bubbles: true, cancelable: true, composed: true };
    const [text, markup] = [data.getData('text/plain'), target.isContentEditable && data.getData('text/html')];
    if (target.dispatchEvent(new ClipboardEvent('paste', { ...reaching, clipboardData: data })) && (text || markup)
      && target.dispatchEvent(new InputEvent('beforeinput', { ...reaching, inputType: 'insertFromPaste', data: text, dataTransfer: data }))) {
      document.execCommand(markup ? 'insertHTML' : 'insertText', false, markup || (target.localName === 'input' ? text.replace(/[\r\n]+$/, '').replace(/\r?\n/g, ' ') : text));
    }
  };
  addEventListener('copy', copied, true);
  addEventListener('cut', copied, true);
  addEventListener('paste', pasted, true);
}
