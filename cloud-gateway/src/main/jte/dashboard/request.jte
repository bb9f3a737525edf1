@import dev.postern.proto.Artifact
@import dev.postern.document.Labels
@import dev.postern.support.page.ReportText
@param dev.postern.gateway.dashboard.PageContext pageContext
@param dev.postern.proto.api.Job job
<h2 id="held">Held at the runner</h2>
<form class="card" method="post" action="/jobs/${job.getId()}/requests">
  <p class="quiet">
    An approver at the runner decides on what you ask for.
    @if(!job.getReportUrl().isEmpty())
      To read an item you need not ask: open the <a href="${job.getReportUrl()}" rel="noreferrer">full report</a>.
    @endif
  </p>
  @for(Artifact artifact : ReportText.held(job))
    !{String purpose = ReportText.purpose(job, artifact);}
    <label class="held-item">
      <input type="checkbox" name="artifact" value="${artifact.getId()}" id="ask-${artifact.getId()}">
      <span>${Labels.of(artifact.getKind())}${purpose.isEmpty() ? "" : " of " + purpose} <span class="badge${artifact.getAwaitsRequest() ? "" : " held"}">${artifact.getAwaitsRequest() ? "not asked for" : "waits for approval"}</span><code class="quiet">${artifact.getId()}</code></span>
    </label>
  @endfor
  <div class="decide">
    @template.dashboard.key(pageContext = pageContext)
    <input type="text" name="reason" id="ask-reason" aria-label="Why it should leave" placeholder="Why it should leave, for the approvers and the ledger" required maxlength="1000">
    <button class="primary">Ask for release</button>
  </div>
</form>
