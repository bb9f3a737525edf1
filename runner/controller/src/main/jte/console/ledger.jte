@import dev.postern.controller.ledger.EntrySummary
@import dev.postern.proto.Decision
@import dev.postern.proto.console.Happening
@import dev.postern.proto.console.LedgerEntry
@import dev.postern.document.Labels
@import dev.postern.support.page.InvisibleCharacters
@import dev.postern.support.page.Pages
@import dev.postern.support.page.ReportText
@param dev.postern.controller.console.PageContext page
@param java.util.List<LedgerEntry> entries
@param String job
@param String event
@param java.util.List<String> events
@param java.util.Set<String> linked
@param java.util.Set<String> unsent
@param String older
@template.console.layout(page = page, title = "Ledger", content = @`
  <form class="card decide" action="/ledger">
    <input type="text" name="job" value="${job}" aria-label="Job" placeholder="A job's id, or its start">
    <select name="event" aria-label="Event">
      <option value="">Every event</option>
      @for(String each : events)
        <option selected="${each.equals(event)}">${each}</option>
      @endfor
    </select>
    <button>Filter</button>
  </form>
  @if(entries.isEmpty())
    <p class="card">No entry matches.</p>
  @else
    <div class="card scrolls">
      <table class="rows">
        <tr><th>Entry</th><th>Time</th><th>Event</th><th>Job</th><th>What</th></tr>
        @for(LedgerEntry entry : entries)
          <tr>
            <td>${entry.getSequence()}</td>
            <td class="tight quiet">${Pages.time(entry.getTime())}</td>
            <td class="tight"><span class="badge ${Labels.of(entry.getEvent())}">${entry.getEvent() == Happening.HAPPENING_RELEASED && unsent.contains(entry.getArtifact()) ? ReportText.decision(Decision.DECISION_RELEASED, true) : Labels.of(entry.getEvent())}</span></td>
            <td class="tight">
              @if(!entry.getOf().getJob().isEmpty())
                <a href="/ledger?job=${entry.getOf().getJob()}"><code>${entry.getOf().getJob()}</code></a>
              @endif
            </td>
            <td class="what">
              ${InvisibleCharacters.reveal(EntrySummary.describe(entry))}
              <p class="quiet">
                @if(!entry.getDestination().isEmpty())Destination: ${entry.getDestination()}@endif
                @if(!entry.getSha256().isEmpty())<code>${entry.getSha256()}</code>@endif
                @if(linked.contains(entry.getArtifact()))<a href="/items/${entry.getArtifact()}">Open the item</a>@endif
              </p>
            </td>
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
    @if(!older.isEmpty())
      <p><a href="${older}">Older</a></p>
    @endif
  @endif
  <p class="quiet">This page checks no signature. <code>postern audit verify</code> does.</p>
`)
