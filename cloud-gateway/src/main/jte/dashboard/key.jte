@import dev.postern.gateway.dashboard.PageContext
@param PageContext frame
<input type="hidden" name="key" value="${frame.formKey()}">
