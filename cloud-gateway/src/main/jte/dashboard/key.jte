@import dev.postern.gateway.dashboard.PageContext
@param PageContext pageContext
<input type="hidden" name="key" value="${pageContext.formKey()}">
