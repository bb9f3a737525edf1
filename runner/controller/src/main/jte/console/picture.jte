@import dev.postern.support.page.Detections
@param dev.postern.proto.console.Item item
<div class="detections">
  <img src="/items/${item.getId()}/content" alt="The screenshot ${item.getName()}" loading="lazy">
  @if(item.getDetectionsCount() > 0)
    <%-- Scaled by its width alone, as the picture is. The outlines are no part of what leaves. --%>
    <svg viewBox="0 0 ${item.getDetections(0).getPictureWidth()} 1" preserveAspectRatio="xMinYMin meet" role="img" aria-label="Where the detected items are">
      @for(var found : item.getDetectionsList())
        <g class="${found.getReadable() ? "readable" : "painted"}">
          <title>${Detections.describe(item, found.getName())}</title>
          <rect x="${found.getX()}" y="${found.getY()}" width="${found.getWidth()}" height="${found.getHeight()}"></rect>
          <text x="${found.getX() + (found.getReadable() ? found.getWidth() : 0) + 5}" y="${found.getY() + 16}">${found.getName()}</text>
        </g>
      @endfor
    </svg>
  @endif
</div>
