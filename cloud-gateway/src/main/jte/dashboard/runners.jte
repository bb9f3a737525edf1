@import dev.postern.gateway.dashboard.PageContext
@import dev.postern.proto.admin.Pool
@import dev.postern.proto.admin.RunnerRecord
@import dev.postern.support.Version
@import dev.postern.support.page.Pages
@import java.util.List
@param PageContext pageContext
@param List<Pool> pools
@param List<RunnerRecord> runners
@param java.util.Set<String> unknown
@param String after
@param String version
@template.dashboard.layout(pageContext = pageContext, title = "Runners", content = @`
  <div class="heading">
    <h1>Runners</h1>
    <a class="button primary" href="/runners/new">Add a runner</a>
  </div>
  <div id="live" data-version="${version}">
    @if(pools.isEmpty())
      <div class="card empty">
        <h2>No runners yet</h2>
        <p>A runner is one Helm release in your cluster. It dials out to this gateway, and runs each job in a pod of its own.</p>
      </div>
    @endif
    @for(Pool pool : pools)
      !{List<RunnerRecord> members = runners.stream().filter(runner -> runner.getPool().equals(pool.getName())).toList();}
      <h2>${pool.getName()} <span class="quiet">${pool.getRunning()} running, ${pool.getQueued()} queued</span></h2>
      <div class="card">
        @if(!pool.getDescription().isEmpty())
          <p class="quiet">${pool.getDescription()}</p>
        @endif
        @if(unknown.contains(pool.getName()))
          <p><span class="badge error">unknown pool</span> Jobs have named this pool, and no runner was ever added to it. Check its spelling in those jobs, and in their repository's settings.</p>
        @elseif(members.isEmpty())
          <p>No runner of this pool is listed here. A new one appears as it connects.</p>
        @else
          <table class="rows">
            <tr><th>Health</th><th>Runner</th><th class="wide">Version</th><th class="number wide">Jobs at once</th></tr>
            @for(RunnerRecord runner : members)
              !{String health = dev.postern.gateway.access.Runners.health(runner);}
              <tr>
                <td class="tight"><span class="badge ${health}">${health}</span></td>
                <td class="main">
                  <code>${runner.getId()}</code>
                  <div class="quiet">
                    Enrolled ${Pages.time(runner.getEnrolledAt())}.
                    ${runner.hasSeenAt() ? "Last heard " + Pages.time(runner.getSeenAt()) + "." : ""}
                    ${runner.hasDuplicateAt() ? "A second process with its key was refused " + Pages.time(runner.getDuplicateAt()) + "." : ""}
                  </div>
                  @if(!runner.getConnected() && pageContext.manages())
                    <details id="retire-${runner.getId()}">
                      <summary class="quiet">Retire it</summary>
                      <form method="post" action="/runners/${runner.getId()}/retire">
                        @template.dashboard.key(pageContext = pageContext)
                        <p>All that it holds expires, and neither it nor a backup of it can ever connect again.</p>
                        <p><button class="reject">Retire for good</button></p>
                      </form>
                    </details>
                  @endif
                </td>
                <td class="tight wide">
                  ${runner.getVersion()}
                  @if(!runner.getVersion().isEmpty() && !runner.getVersion().equals(Version.RELEASE))
                    <div class="quiet">The gateway is ${Version.RELEASE}</div>
                  @endif
                </td>
                <td class="number wide">${runner.getCapacity()}</td>
              </tr>
            @endfor
          </table>
        @endif
      </div>
    @endfor
    @if(!after.isEmpty())
      <p><a href="/runners?after=${after}">More runners</a></p>
    @endif
  </div>
`)
