@param dev.postern.controller.console.PageContext page
@param boolean approver
<div class="decide">
  @template.console.form(page = page)
  <input type="text" name="reason" aria-label="Why it should leave" placeholder="Why it should leave, for the approvers and the ledger" required maxlength="1000">
  <button class="primary">Ask for release</button>
</div>
@if(approver)
  <p class="quiet">If you ask for an item, your own approval of it does not count.</p>
@endif
