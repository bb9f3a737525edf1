@import dev.postern.gateway.dashboard.PageContext
@param PageContext pageContext
@param String message
@param String next
@param String provider
@template.dashboard.layout(pageContext = pageContext, title = "Sign in", content = @`
  <div class="narrow">
    <h1>Sign in</h1>
    @if(!message.isEmpty())
      <p class="card notice" role="alert">Not signed in: ${message}.</p>
    @endif
    @if(!provider.isEmpty())
      <p class="card actions"><a class="button primary" href="${provider}">Use your company account</a></p>
    @endif
    <form class="card" method="post" action="/sign-in">
      <input type="hidden" name="next" value="${next}">
      <div class="field">
        <label for="token">API token</label>
        <input id="token" name="token" type="password" required autofocus="${provider.isEmpty()}" autocomplete="current-password">
      </div>
      <p><button class="${provider.isEmpty() ? "primary" : null}">Sign in</button></p>
    </form>
    <p class="quiet">Whoever runs this gateway makes one with:</p>
    <pre tabindex="0">postern gateway token create --tenant NAME --kind api</pre>
    <p class="quiet">With <code>--scopes manage</code> it can also change settings and add runners.</p>
  </div>
`)
