@import dev.postern.support.page.Detections
@param dev.postern.proto.console.Item item
@for(String name : item.getDetectedList())<span class="badge ${Detections.isReadable(item, name) ? "denied" : "masked"}">${Detections.describe(item, name)}</span>@endfor
