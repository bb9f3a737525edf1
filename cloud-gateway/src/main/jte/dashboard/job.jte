@import dev.postern.gateway.dashboard.PageContext
@import dev.postern.proto.Decision
@import dev.postern.proto.admin.Scope
@import dev.postern.proto.api.Job
@import dev.postern.support.page.Report
@import dev.postern.support.page.ReportText
@param PageContext pageContext
@param Report report
@param boolean canRerun
@param String version
!{Job job = report.job();}
!{long held = job.getArtifactsList().stream().filter(each -> each.getDecision() == Decision.DECISION_HELD).count();}
@template.dashboard.layout(pageContext = pageContext, title = ReportText.status(job) + ": " + ReportText.title(job), content = @`
  <div id="live" data-version="${job.hasFinishedAt() && held == 0 ? "" : version}">
    <div class="heading">
      <h1><span class="badge ${ReportText.status(job)}">${ReportText.status(job)}</span> ${ReportText.title(job)}</h1>
      @if(canRerun && pageContext.may(Scope.SCOPE_SUBMIT))
        <form method="post" action="/jobs/${job.getId()}/rerun">@template.dashboard.key(pageContext = pageContext)<input type="hidden" name="once" value="rerun-${dev.postern.support.Ids.next()}"><button>Run again</button></form>
      @elseif(!job.hasFinishedAt() && !job.getCancelRequested() && pageContext.may(Scope.SCOPE_CANCEL))
        <form method="post" action="/jobs/${job.getId()}/cancel">@template.dashboard.key(pageContext = pageContext)<button class="reject">Cancel</button></form>
      @endif
    </div>
    <p>${ReportText.tally(job)}</p>
    @if(!job.getSupersededBy().isEmpty())
      <p class="card notice"><a href="/jobs/${job.getSupersededBy()}">A newer job</a> took its place.</p>
    @endif
    @if(held > 0)
      <p class="card notice">${held == 1 ? "1 artifact waits" : held + " artifacts wait"} for approval at the runner. What is released will appear here.</p>
    @endif
    @if(!pageContext.may(Scope.SCOPE_ARTIFACTS))
      <p class="card notice">Your token lacks the scope <code>artifacts</code>, so logs and pictures are not shown.</p>
    @endif
    $unsafe{report.sections()}
    @if(job.hasFinishedAt() && job.getSource().hasGit() && job.getKindValue() == 0)
      <h2>To reproduce</h2>
      <div class="card">@template.dashboard.command(text = ReportText.command(job, pageContext.gateway()))</div>
    @endif
  </div>
`)
