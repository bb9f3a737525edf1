@import dev.postern.gateway.dashboard.Frame
@param Frame frame
<input type="hidden" name="key" value="${frame.formKey()}">
