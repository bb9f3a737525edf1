@import dev.postern.gateway.dashboard.PageContext
@import dev.postern.proto.api.Repository
@param PageContext pageContext
@param Repository stored
@param dev.postern.gateway.dashboard.SettingsForm form
@param dev.postern.gateway.dashboard.SecretFields secrets
!{var names = new java.util.TreeSet<>(stored.getSecretsList()); names.addAll(stored.getSettings().getEnvMap().keySet());}
!{boolean secret = !form.value("secret").isEmpty(); var file = new dev.postern.gateway.dashboard.VariablesForm(form); var imported = file.imported();}
<h2 id="variables">Variables</h2>
<p class="quiet">They need <code>allow.variables</code> in the runner's profile. A secret is encrypted, is never shown again, and never goes to a fork. Each button here saves the whole page.</p>
@if(!names.isEmpty())
  <div class="card">
    <table class="rows">
      <tr><th>Name</th><th>Value</th><th><span class="unseen">Action</span></th></tr>
      @for(String name : names)
        <tr>
          <td class="name"><code>${name}</code></td>
          @if(stored.getSettings().containsEnv(name))
            <td class="main"><code>${stored.getSettings().getEnvOrThrow(name)}</code></td>
            <td class="number"><button name="remove" value="${name}" aria-label="Remove ${name}" disabled="${!pageContext.manages()}">Remove</button></td>
          @else
            <td class="main"><span class="badge">secret</span></td>
            <td class="number">
              @if(pageContext.manages())
                <details>
                  <summary aria-label="Remove ${name}">Remove</summary>
                  <p>Its value cannot be brought back.</p>
                  <p><button class="reject" name="remove" value="${name}">Remove ${name} for good</button></p>
                </details>
              @endif
            </td>
          @endif
        </tr>
      @endfor
    </table>
  </div>
@endif
@if(pageContext.manages())
  <div class="pair">
    <div class="card" role="group" aria-label="One variable">
      @template.dashboard.field(name = "variable", label = "Variable", value = form.value("variable"), example = "API_KEY")
      @template.dashboard.field(name = "value", label = "Value", value = "", rows = 2, kept = secrets.sealed(form, "value"))
      <p><button name="pressed" value="set">Set the variable</button> <label><input type="checkbox" name="secret" checked="${secret}"> Secret</label></p>
    </div>
    <div class="card" role="group" aria-label="Many variables">
      <div class="field" hidden><label for="env-file">Choose a .env file</label><input id="env-file" type="file"></div>
      @template.dashboard.field(name = "file", label = "Or paste one", value = file.unreadable(), rows = 2, example = "NAME=value", kept = imported.isEmpty() ? "" : secrets.sealed(form, "file"))
      <p><button name="pressed" value="import">Import</button></p>
    </div>
  </div>
  @if(!imported.isEmpty())
    <div class="card notice" role="group" aria-labelledby="imported">
      <h3 id="imported">Nothing is saved yet. Which of these are secret?</h3>
      <p class="quiet">A secret's value is masked in every log and painted over in every picture.</p>
      <input type="hidden" name="reviewed" value="${file.names()}">
      <table class="rows">
        <tr><th>Name</th><th>Value</th><th><span class="unseen">Secrecy</span></th></tr>
        @for(var variable : imported)
          <tr>
            <td class="name"><code>${variable.name()}</code></td>
            <td class="main"><code>${variable.shown().orElse("…")}</code></td>
            <td class="number"><label><input type="checkbox" name="secret.${variable.name()}" checked="${variable.secret()}" aria-label="${variable.name()} is secret"> secret</label></td>
          </tr>
        @endfor
      </table>
      <p><button class="primary" autofocus="${file.needsReview()}">Save these variables</button></p>
    </div>
  @endif
@endif
