@import dev.postern.gateway.dashboard.Frame
@import dev.postern.proto.api.Repository
@param Frame frame
@param Repository stored
@param boolean saved
!{String own = "/repositories/" + stored.getName() + "/variables";}
!{var names = new java.util.TreeSet<>(stored.getSecretsList()); names.addAll(stored.getSettings().getEnvMap().keySet());}
<h2 id="variables">Variables</h2>
<p class="quiet">They need <code>allow.variables</code> in the runner's profile. A secret is encrypted, is never shown again, and never goes to a fork.</p>
@if(saved)
  <p class="card done" role="status">The variables are saved.</p>
@endif
@if(!names.isEmpty())
  <form class="card" method="post" action="${own}/remove">
    @template.dashboard.key(frame = frame)
    <table class="rows">
      <tr><th>Name</th><th>Value</th><th><span class="unseen">Action</span></th></tr>
      @for(String name : names)
        <tr>
          <td><code>${name}</code></td>
          <td class="main">
            @if(stored.getSettings().containsEnv(name))
              <code>${stored.getSettings().getEnvOrThrow(name)}</code>
            @else
              <span class="badge">secret</span>
            @endif
          </td>
          <td class="number"><button name="variable" value="${name}" aria-label="Remove ${name}" disabled="${!frame.manages()}">Remove</button></td>
        </tr>
      @endfor
    </table>
  </form>
@endif
@if(frame.manages())
  <div class="pair">
    <form class="card" method="post" action="${own}" aria-label="One variable">
      @template.dashboard.key(frame = frame)
      @template.dashboard.field(name = "variable", label = "Variable", value = "", example = "API_KEY", required = true)
      @template.dashboard.field(name = "value", label = "Value", value = "", rows = 2)
      <p><button>Set the variable</button> <label><input type="checkbox" name="secret" checked> Secret</label></p>
    </form>
    <form class="card" method="post" action="${own}" aria-label="Many variables">
      @template.dashboard.key(frame = frame)
      <div class="field"><label for="env-file">Choose a .env file</label><input id="env-file" type="file"></div>
      @template.dashboard.field(name = "file", label = "Or paste one", value = "", rows = 2, example = "NAME=value", required = true)
      <p><button>Import</button> <label><input type="checkbox" name="secret" checked> All are secret</label></p>
    </form>
  </div>
@endif
