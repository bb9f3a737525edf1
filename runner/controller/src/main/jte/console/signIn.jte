@param dev.postern.controller.console.PageContext page
@param String message
@param boolean kubernetes
@template.console.layout(page = page, title = "Sign in", content = @`
  @if(!message.isEmpty())
    <p class="card notice" role="alert">Not signed in: ${message}.</p>
  @endif
  <form class="card" method="post" action="/sign-in">
    <label>Token <textarea name="token" rows="4" required autofocus autocomplete="off" spellcheck="false"></textarea></label>
    <button>Sign in</button>
    @if(kubernetes)
      <p class="quiet">Your own Kubernetes token: your identity provider's, or one from <code>kubectl create token ACCOUNT</code>. It stays in this controller's memory until you sign out.</p>
    @else
      <p class="quiet">The content of <code>console.token</code> in the runner's data directory.</p>
    @endif
  </form>
`)
