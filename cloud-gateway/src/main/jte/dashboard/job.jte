@import dev.postern.gateway.dashboard.PageContext
@import dev.postern.proto.admin.Scope
@import dev.postern.proto.api.Job
@import dev.postern.support.page.Report
@import dev.postern.support.page.ReportText
@param PageContext pageContext
@param Report report
@param boolean canRerun
@param String version
!{Job job = report.job();}
!{var held = ReportText.held(job);}
!{long waiting = held.stream().filter(each -> !each.getAwaitsRequest()).count();}
@template.dashboard.layout(pageContext = pageContext, title = ReportText.status(job) + ": " + ReportText.title(job), content = @`
  <div id="live" data-version="${job.hasFinishedAt() && held.isEmpty() ? "" : version}">
    <div class="heading">
      <h1><span class="badge ${ReportText.status(job)}">${ReportText.status(job)}</span> ${ReportText.title(job)}</h1>
      @if(canRerun && pageContext.may(Scope.SCOPE_SUBMIT, job))
        <form method="post" action="/jobs/${job.getId()}/rerun">@template.dashboard.key(pageContext = pageContext)<input type="hidden" name="once" value="rerun-${dev.postern.support.Ids.next()}"><button>Run again</button></form>
      @elseif(!job.hasFinishedAt() && !job.getCancelRequested() && pageContext.may(Scope.SCOPE_CANCEL, job))
        <form method="post" action="/jobs/${job.getId()}/cancel">@template.dashboard.key(pageContext = pageContext)<button class="reject">Cancel</button></form>
      @endif
    </div>
    <p>${ReportText.tally(job)}</p>
    @if(!job.getSupersededBy().isEmpty())
      <p class="card notice"><a href="/jobs/${job.getSupersededBy()}">A newer job</a> took its place.</p>
    @endif
    @if(waiting > 0)
      <p class="card notice">${waiting == 1 ? "1 artifact waits" : waiting + " artifacts wait"} for approval at the runner. What is released will appear here.</p>
    @endif
    @if(!pageContext.may(Scope.SCOPE_ARTIFACTS, job))
      <p class="card notice">You lack the scope <code>artifacts</code>, so logs and pictures are not shown.</p>
    @endif
    $unsafe{report.sections()}
    @if(!held.isEmpty() && job.hasFinishedAt() && pageContext.may(Scope.SCOPE_ARTIFACTS, job))
      @template.dashboard.request(pageContext = pageContext, job = job)
    @endif
    @if(job.hasFinishedAt() && job.getSource().hasGit() && job.getKindValue() == 0)
      <h2>To reproduce</h2>
      <div class="card">@template.dashboard.command(text = ReportText.command(job, pageContext.gateway()))</div>
    @endif
  </div>
`)
