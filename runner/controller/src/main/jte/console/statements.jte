@import dev.postern.controller.release.Quorum
@import dev.postern.support.page.InvisibleCharacters
@import dev.postern.support.page.Pages
@param dev.postern.controller.console.HeldItem held
@for(var request : held.item().getRequestsList())
  <p class="statement"><span class="quiet">Asked for by <bdi>${InvisibleCharacters.reveal(Quorum.nameOf(request))}</bdi> at ${Pages.time(request.getTime())}:</span> <q>${InvisibleCharacters.reveal(request.getReason())}</q></p>
@endfor
@for(var approval : held.item().getApprovalsList())
  <p class="statement"><span class="quiet">Approved by <bdi>${approval.getName()}</bdi> at ${Pages.time(approval.getTime())}:</span> <q>${InvisibleCharacters.reveal(approval.getReason())}</q></p>
@endfor
@if(held.whyNotApprove().isPresent())
  <p class="unshown">It ${held.whyNotApprove().get()}.</p>
@endif
