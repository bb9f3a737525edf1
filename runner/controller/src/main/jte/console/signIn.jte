@param dev.postern.controller.console.PageContext page
@param String message
@param String next
@param String provider
@param boolean kubernetes
@param boolean takesTokens
@template.console.layout(page = page, title = "Sign in", content = @`
  @if(!message.isEmpty())
    <p class="card notice" role="alert">Not signed in: ${message}.</p>
  @endif
  @if(!provider.isEmpty())
    <p class="card actions"><a class="button primary" href="${provider}">Use your company account</a></p>
  @endif
  @if(takesTokens)
    <form class="card" method="post" action="/sign-in">
      <input type="hidden" name="next" value="${next}">
      <label>Token <textarea name="token" rows="4" required autofocus="${provider.isEmpty()}" autocomplete="off" spellcheck="false"></textarea></label>
      <button>Sign in</button>
      @if(kubernetes)
        <p class="quiet">Your own Kubernetes token: your identity provider's, or one from <code>kubectl create token ACCOUNT</code>. It stays in this controller's memory until you sign out.</p>
      @else
        <p class="quiet">The content of <code>console.token</code> in the runner's data directory.</p>
      @endif
    </form>
  @elseif(provider.isEmpty())
    <p class="card">Nobody can sign in at this address until the runner's settings have <code>console.oidc</code>.</p>
  @endif
`)
