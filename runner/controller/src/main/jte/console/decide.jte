@param dev.postern.controller.console.PageContext page
<div class="card decide">
  <input type="hidden" name="key" value="${page.formKey()}">
  <%-- Enter presses a form's first button, and must not approve by accident. --%>
  <button disabled hidden></button>
  <input type="text" name="reason" aria-label="Reason" placeholder="Reason, for the ledger" required maxlength="1000">
  <button class="approve" name="action" value="approve">Approve</button>
  <button class="reject" name="action" value="reject">Reject</button>
</div>
