@import dev.postern.support.page.Report
@import java.util.List
@param List<Report.Picture> pictures
<div class="shots">
  @for(Report.Picture picture : pictures)
    <figure class="${picture.isOfComparison() ? "third" : "half"}">
      @if(picture.moving())
        <video src="${picture.source()}" controls aria-label="Video ${picture.name()}"></video>
      @else
        <img src="${picture.source()}" alt="Screenshot ${picture.name()}" tabindex="0">
      @endif
      <figcaption>${picture.name()}</figcaption>
    </figure>
  @endfor
</div>
