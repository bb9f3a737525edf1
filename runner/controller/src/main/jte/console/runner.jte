@param dev.postern.controller.console.PageContext page
@param dev.postern.proto.console.RunnerStatus status
@param boolean mayChange
!{String state = status.getDecommissioned() ? "decommissioned" : status.getFrozen() ? "frozen" : !status.getConnected() ? "offline" : status.getDraining() ? "draining" : "connected";}
@template.console.layout(page = page, title = "Runner", status = state, content = @`
  <dl class="facts card">
    <dt>Running</dt><dd>${status.getRunning()} of at most ${status.getCapacity()} jobs</dd>
    <dt>Jobs not yet sent</dt><dd>${status.getUnsent()}</dd>
    <dt>Waiting for approval</dt><dd>${status.getHeld()}</dd>
  </dl>
  @if(mayChange)
    <h2>${status.getFrozen() ? "Thaw" : "Freeze"}</h2>
    <form class="card" method="post" action="/runner/${status.getFrozen() ? "thaw" : "freeze"}">
      <p>${status.getFrozen() ? "The runner connects again, and sends all that has been approved." : "The runner closes its tunnel, ends every job and sends nothing until it is thawed."}</p>
      <div class="decide">
        @template.console.form(page = page)
        <input type="text" name="reason" aria-label="Reason" placeholder="Reason, for the ledger" required maxlength="1000">
        <button class="${status.getFrozen() ? "approve" : "reject"}">${status.getFrozen() ? "Thaw" : "Freeze"}</button>
      </div>
    </form>
  @endif
`)
