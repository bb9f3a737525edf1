@import dev.postern.proto.api.Job
@import dev.postern.support.page.Pages
@import dev.postern.support.page.ReportText
@param dev.postern.controller.console.PageContext page
@param java.util.List<Job> jobs
@param String older
@template.console.layout(page = page, title = "Jobs", content = @`
  @if(jobs.isEmpty())
    <p class="card">${older.isEmpty() ? "There is no job that you may read. One appears here when it starts." : "None of these jobs is one that you may read."}</p>
  @else
    <div class="card scrolls">
      <table class="rows">
        <tr><th>Job</th><th>Outcome</th><th>Repository</th><th>Finished</th></tr>
        @for(Job job : jobs)
          <tr>
            <td class="tight"><a href="/jobs/${job.getId()}"><code>${job.getId()}</code></a></td>
            <td><span class="badge ${ReportText.status(job)}">${ReportText.status(job)}</span></td>
            <td>${ReportText.title(job)} <code>${job.getSource().getGit().getRef()}</code></td>
            <td class="tight quiet">${job.hasFinishedAt() ? Pages.time(job.getFinishedAt()) : ""}</td>
          </tr>
        @endfor
      </table>
    </div>
  @endif
  @if(!older.isEmpty())
    <p><a href="${older}">Older</a></p>
  @endif
`)
