@import dev.postern.gateway.dashboard.PageContext
@param PageContext pageContext
@param java.util.function.UnaryOperator<String> values
@param String problem
@param boolean hasGitHub
@template.dashboard.layout(pageContext = pageContext, title = "Add a runner", content = @`
  <h1>Add a runner</h1>
  <p class="quiet">This makes the commands for your cluster. The runner takes only what you allow here, and you can change that later in its values.</p>
  @template.dashboard.notices(pageContext = pageContext, problem = problem)
  <form method="post" action="/runners/new">
    @template.dashboard.key(pageContext = pageContext)
    <fieldset class="card" disabled="${!pageContext.manages()}">
      <legend>Where</legend>
      <div class="fields">
        @template.dashboard.field(name = "pool", label = "Pool", value = values.apply("pool"), required = true, hint = "Runners of one pool share its jobs.")
        @template.dashboard.field(name = "gateway", label = "Gateway address", value = values.apply("gateway"), required = true, hint = "The tunnel, as the cluster reaches it.")
        @template.dashboard.field(name = "registry", label = "Image registry", value = values.apply("registry"), required = true, example = "registry.example/postern", hint = "Where Postern's images were pushed.")
        @template.dashboard.field(name = "pullSecret", label = "Pull secret", value = values.apply("pullSecret"), hint = "If the registry needs a login: a Secret in the namespace postern.")
      </div>
    </fieldset>
    <fieldset class="card" disabled="${!pageContext.manages()}">
      <legend>What it allows</legend>
      @template.dashboard.field(name = "repositories", label = "Repositories", value = values.apply("repositories"), rows = 2, required = true, example = "https://git.example/shop/*", hint = "One URL or pattern a line. It refuses any other.")
      <p><label><input type="checkbox" name="settings" checked="${!values.apply("settings").isEmpty()}"> Commands and variables from this gateway's settings and jobs</label></p>
      @if(hasGitHub)
        <p><label><input type="checkbox" name="gitTokens" checked="${!values.apply("gitTokens").isEmpty()}"> Short-lived git tokens from the GitHub App</label></p>
      @endif
    </fieldset>
    <p><button class="primary" disabled="${!pageContext.manages()}">Show the command</button></p>
  </form>
`)
