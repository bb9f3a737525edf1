@import dev.postern.support.page.ChangedPage
@import dev.postern.support.page.Report
@import java.util.List
@param Report report
@if(report.job().getChangesCount() > 0)
  <h2>What changed</h2>
@endif
@for(ChangedPage page : ChangedPage.of(report.job()))
  <section class="card change">
    @for(String kind : page.kinds())
      <span class="badge of-${kind}">${kind}</span>
    @endfor
    <h3>${page.path().orElse("A page")}</h3>
    <div class="diff">
      @for(String line : page.lines(report.job()))
        @if(line.startsWith("- "))
          <del>${line}</del>
        @elseif(line.startsWith("+ "))
          <ins>${line}</ins>
        @else
          <p>${line}</p>
        @endif
      @endfor
    </div>
    !{List<Report.Picture> pictures = report.pictures(page);}
    <div class="shots">
      @for(Report.Picture picture : pictures)
        <figure>
          <figcaption>${picture.side()}</figcaption>
          <img src="${picture.source()}" alt="${picture.side()}: ${picture.name()}" tabindex="0">
        </figure>
      @endfor
    </div>
    @if(pictures.size() == 2)
      <details id="slider-${pictures.getFirst().name()}">
        <summary>Compare with a slider</summary>
        <div class="slider">
          <input type="range" max="1000" value="500" aria-label="How much of the page is shown as it was before">
          <img src="${pictures.getLast().source()}" alt="After">
          <div class="before"><img src="${pictures.getFirst().source()}" alt="Before"></div>
        </div>
      </details>
    @elseif(pictures.size() < page.evidence().size())
      <p class="quiet">Pictures that have not left the runner: ${page.evidence().size() - pictures.size()}.</p>
    @endif
  </section>
@endfor
