@param dev.postern.controller.console.PageContext page
@param boolean mayApprove
@param String reason = ""
@template.console.form(page = page)
<%-- Enter presses a form's first button, and must not approve by accident. --%>
<button disabled hidden></button>
<input type="text" name="reason" value="${reason}" aria-label="Reason" placeholder="Reason, for the ledger" required maxlength="1000">
@if(mayApprove)
  <button class="approve" name="action" value="approve">Approve</button>
@endif
<button class="reject" name="action" value="reject">Reject</button>
