@param dev.postern.controller.console.PageContext page
<input type="hidden" name="key" value="${page.formKey()}">
<input type="hidden" name="next" value="${page.address()}">
