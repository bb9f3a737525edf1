@import dev.postern.proto.api.Job
@import dev.postern.support.document.Times
@import dev.postern.support.page.Pages
@import dev.postern.support.page.ReportText
@param dev.postern.controller.console.PageContext page
@param java.util.List<Job> jobs
@param boolean more
@template.console.layout(page = page, title = "Jobs", content = @`
  @if(jobs.isEmpty())
    <p class="card">No report is kept. A job's full report appears here when it finishes.</p>
  @else
    <div class="card">
      <table class="rows">
        <tr><th>Job</th><th>Outcome</th><th>Repository</th><th>Finished</th></tr>
        @for(Job job : jobs)
          <tr>
            <td class="tight"><a href="/jobs/${job.getId()}"><code>${job.getId()}</code></a></td>
            <td><span class="badge ${ReportText.status(job)}">${ReportText.status(job)}</span></td>
            <td>${ReportText.title(job)} <code>${job.getSource().getGit().getRef()}</code></td>
            <td class="tight quiet">${Pages.time(job.getFinishedAt())}</td>
          </tr>
        @endfor
      </table>
    </div>
    @if(more)
      <p><a href="/jobs?before=${Times.toInstant(jobs.getLast().getFinishedAt()).toEpochMilli()}">Older</a></p>
    @endif
  @endif
`)
