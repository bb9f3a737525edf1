@import dev.postern.gateway.dashboard.PageContext
@import dev.postern.gateway.dashboard.SettingsForm
@import dev.postern.proto.api.Repository
@param PageContext pageContext
@param Repository stored
@param SettingsForm form
@param dev.postern.gateway.dashboard.SecretFields secrets
@param String problem
@param String saved
@param boolean poolIsKnown
!{boolean isNew = stored.getName().isEmpty();}
!{String title = isNew ? "Add a repository" : stored.getName();}
!{String own = "/repositories/" + stored.getName();}
!{var auth = stored.getSettings().getAuth();}
!{String hint = "Stored as a secret, never shown, and deleted when this way of signing in is turned off.";}
!{String keep = " Leave it empty to keep it.";}
@template.dashboard.layout(pageContext = pageContext, title = title, content = @`
  <h1>${title}</h1>
  <p class="quiet">What is set here wins over the repository's <code>postern.yaml</code>. What is empty comes from there, or is detected.</p>
  @template.dashboard.notices(pageContext = pageContext, problem = problem)
  @if(!isNew && saved.equals(stored.getEtag()))
    <p class="card done" role="status">The settings and variables are saved.</p>
  @elseif(!isNew && !saved.isEmpty())
    <p class="card notice" role="status">The repository has changed since that save. This is how it is now.</p>
  @endif
  @if(!poolIsKnown)
    <p class="card notice">No runner was ever added to the pool <code>${stored.getPool()}</code>, so this repository's jobs will wait. Check its spelling against <a href="/runners">the pools that have runners</a>.</p>
  @endif
  <form method="post" action="${isNew ? "/repositories/new" : own + "/settings"}" autocomplete="off">
    <%-- Without autocomplete, Back does not put old values in a page that was made from newer ones. --%>
    @template.dashboard.key(pageContext = pageContext)
    <input type="hidden" name="etag" value="${form.value("etag")}">
    <input type="hidden" name="seen" value="${form.value("seen")}">
    <fieldset class="card" disabled="${!pageContext.manages()}">
      <legend>Where</legend>
      <div class="fields">
        @if(isNew)
          @template.dashboard.field(name = "name", label = "Name", value = form.value("name"), example = "shop", required = true)
        @else
          <input type="hidden" name="name" value="${stored.getName()}">
        @endif
        @template.dashboard.field(name = "url", label = "Git URL", value = form.value("url"), example = "https://git.example/shop/web", required = true)
        @template.dashboard.field(name = "pool", label = "Pool", value = form.value("pool"), example = "default")
      </div>
    </fieldset>
    <fieldset class="card" disabled="${!pageContext.manages()}">
      <legend>Running it</legend>
      <div class="fields">
        @template.dashboard.field(name = "setup", label = "Setup command", value = form.value("setup"), rows = 1, example = "npm ci")
        @template.dashboard.field(name = "start", label = "Start command", value = form.value("start"), rows = 1, example = "npm run dev")
        @template.dashboard.field(name = "validate", label = "Validation command", value = form.value("validate"), rows = 1, example = "npm test")
        @template.dashboard.field(name = "runtime", label = "Runtime", value = form.value("runtime"), example = "node-22")
        @template.dashboard.field(name = "directory", label = "Directory", value = form.value("directory"), example = "apps/web")
        @template.dashboard.field(name = "port", label = "Port", value = form.value("port"), example = "5173")
        @template.dashboard.field(name = "healthPath", label = "Health path", value = form.value("healthPath"), example = "/healthz")
        @template.dashboard.field(name = "healthTimeout", label = "Health timeout", value = form.value("healthTimeout"), example = "2m")
      </div>
      <p class="quiet">Commands need <code>allow.commands</code> in the runner's profile. Validation is for fixes.</p>
    </fieldset>
    <fieldset class="card ways" disabled="${!pageContext.manages()}">
      <legend>Signing in</legend>
      <label><input type="radio" name="auth" value="" checked="${form.value("auth").isEmpty()}"> Not set here</label>
      <label><input type="radio" name="auth" value="form" checked="${form.value("auth").equals("form")}"> With a form</label>
      <label><input type="radio" name="auth" value="token" checked="${form.value("auth").equals("token")}"> With a token</label>
      <div class="fields of-form">
        @template.dashboard.field(name = "loginPath", label = "Login page", value = form.value("loginPath"), example = "/login")
        @template.dashboard.field(name = "username", label = "User name", value = form.value("username"))
        @template.dashboard.field(name = "password", label = "Password", value = "", secret = true, hint = hint + (auth.hasForm() ? keep : ""), kept = secrets.sealed(form, "password"))
      </div>
      <div class="fields of-token">
        @template.dashboard.field(name = "token", label = "Session token", value = "", secret = true, hint = hint + (auth.hasToken() ? keep : ""), kept = secrets.sealed(form, "token"))
        @template.dashboard.field(name = "cookie", label = "Cookie", value = form.value("cookie"), hint = "Without one, it is sent as a bearer token.")
      </div>
    </fieldset>
    <fieldset class="card" disabled="${!pageContext.manages()}">
      <legend>What to check</legend>
      @template.dashboard.field(name = "requirements", label = "Requirements", value = form.value("requirements"), rows = 6, hint = "As in postern.yaml, whose own they replace. Comments are not kept.", example = "requirements:\n  - id: home\n    text: The shop opens\n    steps:\n      - expect: { text: Welcome }")
      @template.dashboard.field(name = "more", label = "More settings", value = form.value("more"), rows = 2, hint = "Any other keys of postern.yaml, such as record, checks, services or another kind of auth.", example = "record: [video]")
    </fieldset>
    <p><button class="primary" disabled="${!pageContext.manages()}">${isNew ? "Add the repository" : "Save the settings"}</button></p>
    @template.dashboard.variables(pageContext = pageContext, stored = stored, form = form, secrets = secrets)
  </form>
  @if(!isNew)
    @if(pageContext.manages())
      <details class="card">
        <summary>Delete this repository's settings</summary>
        <form method="post" action="${own}/delete">
          @template.dashboard.key(pageContext = pageContext)
          <p>Its secrets go too, and cannot be brought back. Its jobs stay.</p>
          <p><button class="reject">Delete ${stored.getName()}</button></p>
        </form>
      </details>
    @endif
  @endif
`)
