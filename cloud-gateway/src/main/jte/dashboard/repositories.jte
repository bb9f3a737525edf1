@import dev.postern.gateway.dashboard.PageContext
@import dev.postern.proto.api.Repository
@import java.util.List
@param PageContext pageContext
@param List<Repository> repositories
@param List<String> accounts
@template.dashboard.layout(pageContext = pageContext, title = "Repositories", content = @`
  <div class="heading">
    <h1>Repositories</h1>
    <a class="button primary" href="/repositories/new">Add a repository</a>
  </div>
  @if(repositories.isEmpty())
    <div class="card empty">
      <h2>No repository has settings here</h2>
      <p>A review needs none: it reads <code>postern.yaml</code> and detects the rest. Add a repository to choose its pool, give it secrets, or keep requirements where no branch can change them.</p>
    </div>
  @else
    <div class="card">
      <table class="rows">
        <tr><th>Name</th><th>URL</th><th>Pool</th></tr>
        @for(Repository repository : repositories)
          <tr>
            <td class="name"><a href="/repositories/${repository.getName()}/settings">${repository.getName()}</a></td>
            <td class="main"><code>${repository.getUrl()}</code></td>
            <td class="name">${repository.getPool().isEmpty() ? "default" : repository.getPool()}</td>
          </tr>
        @endfor
      </table>
    </div>
  @endif
  @if(!accounts.isEmpty())
    <p class="quiet">Pull requests are reviewed wherever the GitHub App is installed in: ${String.join(", ", accounts)}.</p>
  @endif
`)
