@import dev.postern.gateway.dashboard.PageContext
@import dev.postern.proto.Outcome
@import dev.postern.proto.admin.Pool
@import dev.postern.proto.api.Job
@import dev.postern.proto.api.ListJobsRequest
@import dev.postern.proto.api.ListJobsResponse
@import dev.postern.document.Labels
@import dev.postern.support.job.Sources
@import dev.postern.support.page.Pages
@import dev.postern.support.page.ReportText
@import java.util.List
@param PageContext pageContext
@param ListJobsResponse page
@param ListJobsRequest filter
@param List<Pool> pools
@param String newest
@param String version
!{boolean all = filter.equals(ListJobsRequest.getDefaultInstance());}
@template.dashboard.layout(pageContext = pageContext, title = "Jobs", content = @`
  <h1>Jobs</h1>
  <form class="filters" action="/jobs" role="search">
    <input type="search" name="search" value="${filter.getSearch()}" aria-label="Search" placeholder="Title, repository, branch, commit or id">
    <select name="status" aria-label="Status">
      <option value="">Any status</option>
      @for(String status : ReportText.STATUSES)
        <option selected="${status.equals(filter.getStatus())}">${status}</option>
      @endfor
    </select>
    <select name="pool" aria-label="Pool">
      <option value="">Any pool</option>
      @for(Pool pool : pools)
        <option selected="${pool.getName().equals(filter.getPool())}">${pool.getName()}</option>
      @endfor
    </select>
    <button>Filter</button>
  </form>
  <div id="live" data-version="${all ? version : ""}">
    @if(page.getJobsCount() > 0)
      <div class="card">
        <table class="rows">
          <tr><th>Status</th><th>Job</th><th class="wide">Pool</th><th class="wide">Submitted</th><th class="number">Took</th></tr>
          @for(Job job : page.getJobsList())
            <tr>
              <td class="tight"><span class="badge ${ReportText.status(job)}">${ReportText.status(job)}</span></td>
              <td class="main">
                <a href="/jobs/${job.getId()}">${ReportText.title(job)}</a>
                <div class="quiet">
                  ${ReportText.kind(job)} <code>${Sources.branch(job.getSource().getGit())} ${ReportText.shortCommit(job)}</code>
                  ${!job.hasFinishedAt() ? ReportText.progress(job) : job.getOutcome() == Outcome.OUTCOME_ERROR && job.hasFailure() ? Labels.of(job.getFailure().getFailureClass()) : ""}
                </div>
              </td>
              <td class="wide name">${job.getPool()}</td>
              <td class="tight quiet wide">${Pages.time(job.getCreatedAt())}</td>
              <td class="tight number">${job.hasFinishedAt() ? ReportText.seconds(ReportText.millisTaken(job)) : ""}</td>
            </tr>
          @endfor
        </table>
      </div>
    @elseif(all)
      <div class="card empty">
        <h2>No jobs yet</h2>
        <p>${pools.isEmpty() ? "First" : "If no runner is connected,"} <a href="/runners/new">add a runner</a>. Then, with your token in <code>POSTERN_TOKEN</code>:</p>
        @template.dashboard.command(text = "postern review https://git.example/shop/web --gateway " + pageContext.gateway())
      </div>
    @else
      <div class="card empty">
        <h2>No job matches${page.getNextPageToken().isEmpty() ? "" : " so far"}</h2>
        <p><a href="/jobs">Show all jobs</a></p>
      </div>
    @endif
    <p class="links">
      @if(!filter.getPageToken().isEmpty())
        <a href="${newest}">Newest jobs</a>
      @endif
      @if(!page.getNextPageToken().isEmpty())
        <a href="${newest}&amp;after=${page.getNextPageToken()}">Older jobs</a>
      @endif
    </p>
  </div>
`)
