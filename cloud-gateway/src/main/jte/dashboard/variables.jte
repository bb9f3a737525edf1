@import dev.postern.gateway.dashboard.PageContext
@import dev.postern.proto.api.Repository
@param PageContext pageContext
@param Repository stored
@param dev.postern.gateway.dashboard.SettingsForm form
@param dev.postern.gateway.dashboard.SecretFields secrets
!{var names = new java.util.TreeSet<>(stored.getSecretsList()); names.addAll(stored.getSettings().getEnvMap().keySet());}
!{boolean secret = !form.value("secret").isEmpty(); boolean allSecret = !form.value("allSecret").isEmpty();}
<h2 id="variables">Variables</h2>
<p class="quiet">They need <code>allow.variables</code> in the runner's profile. A secret is encrypted, is never shown again, and never goes to a fork. Each button here saves the whole page.</p>
@if(!names.isEmpty())
  <div class="card">
    <table class="rows">
      <tr><th>Name</th><th>Value</th><th><span class="unseen">Action</span></th></tr>
      @for(String name : names)
        <tr>
          <td><code>${name}</code></td>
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
      @template.dashboard.field(name = "file", label = "Or paste one", value = "", rows = 2, example = "NAME=value", kept = secrets.sealed(form, "file"))
      <p><button name="pressed" value="import">Import</button> <label><input type="checkbox" name="allSecret" checked="${allSecret}"> All are secret</label></p>
    </div>
  </div>
@endif
