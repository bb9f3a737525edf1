@import dev.postern.gateway.dashboard.PageContext
@param PageContext pageContext
@param String command
@param String pool
@template.dashboard.layout(pageContext = pageContext, title = "Install the runner", content = @`
  <h1>Install the runner</h1>
  <h2>1. Run this against your cluster</h2>
  <div class="card">
    @template.dashboard.command(text = command)
    <p class="quiet">The token enrols one runner into the pool <code>${pool}</code>, within 24 hours. It goes in a Secret, so Helm does not keep it. Only you see it, until you sign out.</p>
  </div>
  <h2>2. Ask it what else it needs</h2>
  <div class="card">
    @template.dashboard.command(text = "helm test runner --namespace postern --logs")
    <p class="quiet">A sandbox reaches no package registry or private address until the profile names it. The test says what is missing.</p>
  </div>
  <h2>3. See it connect</h2>
  <p><a href="/runners">Go to the runners</a></p>
`)
