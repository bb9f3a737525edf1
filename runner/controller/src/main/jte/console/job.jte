@import dev.postern.controller.console.Choices
@import dev.postern.controller.console.HeldItem
@import dev.postern.controller.release.LiveReport
@import dev.postern.document.Labels
@import dev.postern.support.page.ReportText
@param dev.postern.controller.console.PageContext page
@param dev.postern.support.page.Report report
@param java.util.List<LiveReport.Log> logs
@param boolean follows
@param java.util.List<HeldItem> held
!{var job = report.job();}
@template.console.layout(page = page, title = ReportText.title(job), status = ReportText.status(job), content = @`
  <p>${ReportText.tally(job)}</p>
  <p class="quiet">
    The full report, which stays at the runner. The gateway has only what the policy released.
    @if(!job.hasFinishedAt())
      <a href="/jobs/${job.getId()}${follows ? "?paused" : ""}">${follows ? "Stop following" : "Follow it"}</a>
    @elseif(!held.isEmpty())
      <a href="#held">${held.size()} held</a>
    @endif
  </p>
  @for(LiveReport.Log log : logs)
    <section class="card">
      <h3><code>${log.name()}</code></h3> <span class="quiet">so far${log.cut() ? ", without its start" : ""}</span>
      <div class="tail" tabindex="0"><pre class="whole">${log.text()}</pre></div>
    </section>
  @endfor
  $unsafe{report.sections()}
  @if(!held.isEmpty() && !follows)
    <h2 id="held">Held at the runner</h2>
    <form class="card" method="post" action="/request">
      <p class="quiet">You can read all of these here. Ask only for what must reach the gateway, such as a picture for the pull request.</p>
      @for(HeldItem each : held)
        <div class="held-item">
          <input type="checkbox" name="${Choices.nameOf(each.item())}" value="${each.item().getSha256()}" aria-label="Choose ${each.item().getName()}" disabled="${!each.mayAsk()}">
          <div>
            <a href="/items/${each.item().getId()}">${each.item().getName()}</a>
            <span class="badge${each.item().getAwaitsRequest() ? "" : " held"}">${each.status()}</span><span class="quiet">${Labels.of(each.item().getKind())}</span>
            @template.console.statements(held = each)
          </div>
        </div>
      @endfor
      @if(held.stream().anyMatch(HeldItem::mayAsk))
        @template.console.ask(page = page, approver = held.stream().anyMatch(HeldItem::mayReject))
      @endif
    </form>
    @if(held.stream().anyMatch(HeldItem::mayReject))
      <p class="links"><a href="/?job=${job.getId()}">Decide on this job's items</a></p>
    @endif
  @endif
`)
