@import dev.postern.controller.ledger.EntrySummary
@import dev.postern.proto.console.LedgerEntry
@import dev.postern.support.document.Labels
@import dev.postern.support.page.Pages
@param dev.postern.controller.console.PageContext page
@param java.util.List<LedgerEntry> entries
@param String job
@param boolean more
@template.console.layout(page = page, title = "Ledger", content = @`
  <form class="card decide" action="/ledger">
    <input type="text" name="job" value="${job}" aria-label="Job" placeholder="A job's id">
    <button>Filter</button>
  </form>
  @if(entries.isEmpty())
    <p class="card">No entry matches.</p>
  @else
    <div class="card">
      <table class="rows">
        <tr><th>Entry</th><th>Time</th><th>Event</th><th>Job</th><th>What</th></tr>
        @for(LedgerEntry entry : entries)
          <tr>
            <td>${entry.getSequence()}</td>
            <td class="tight quiet">${Pages.time(entry.getTime())}</td>
            <td class="tight"><span class="badge ${Labels.of(entry.getEvent())}">${Labels.of(entry.getEvent())}</span></td>
            <td class="tight">
              @if(!entry.getOf().getJob().isEmpty())
                <a href="/ledger?job=${entry.getOf().getJob()}"><code>${entry.getOf().getJob()}</code></a>
              @endif
            </td>
            <td>${EntrySummary.describe(entry)}</td>
          </tr>
          @if(!entry.getRequest().isEmpty() || !entry.getText().isEmpty())
            <tr class="more">
              <td></td>
              <td colspan="4">
                <details>
                  <summary>${entry.getRequest().isEmpty() ? "Its text" : "What was asked"}</summary>
                  <pre tabindex="0">${Pages.plain(entry.getRequest() + entry.getText())}</pre>
                </details>
              </td>
            </tr>
          @endif
        @endfor
      </table>
    </div>
    @if(more)
      <p><a href="/ledger?job=${job}&amp;before=${entries.getLast().getSequence()}">Older</a></p>
    @endif
  @endif
  <p class="quiet">This page checks no signature. <code>postern audit verify</code> does.</p>
`)
