@import dev.postern.proto.ArtifactKind
@import dev.postern.proto.console.Item
@import dev.postern.proto.console.JobFacts
@import dev.postern.support.document.Labels
@import dev.postern.support.page.Pages
@import dev.postern.support.page.ReportText
@import java.util.List
@param dev.postern.controller.console.PageContext page
@param java.util.Map<JobFacts, List<Item>> byJob
@param int total
@param java.util.function.Predicate<Item> mayDecide
@param java.util.Map<String, String> texts
@param List<Item> decided
!{int shown = byJob.values().stream().mapToInt(List::size).sum();}
@template.console.layout(page = page, title = "Waiting for approval", content = @`
  @if(!decided.isEmpty())
    <div class="card done" role="status">
      You ${decided.getFirst().getDecision() == dev.postern.proto.Decision.DECISION_REJECTED ? "rejected" : "approved"} ${decided.size()} ${decided.size() == 1 ? "item" : "items"}:
      <ul>
        @for(Item item : decided)
          <li><a href="/items/${item.getId()}">${item.getName()}</a> <span class="quiet">of job ${item.getOf().getJob()}, ${item.getOf().getRepository()}</span></li>
        @endfor
      </ul>
    </div>
  @endif
  @if(total == 0)
    <p class="card">Nothing waits. An artifact appears here when a rule of the policy holds it.</p>
  @else
    <p class="quiet">${total} held, oldest first${shown < total ? ", of which " + shown + " are on this page" : ""}. Pictures and short texts are shown whole. An approved item leaves whole, whether or not it is shown.</p>
    @for(var job : byJob.entrySet())
      <section class="card">
        <h3>${job.getKey().getRepository()}</h3> <code>${job.getKey().getRef()}</code>
        <p class="quiet">For ${job.getKey().getCaller()} · <a href="/jobs/${job.getKey().getJob()}">Full report of job ${job.getKey().getJob()}</a></p>
        @for(Item item : job.getValue())
          <article class="held-item">
            <%-- Outside its form, a tick outlives Back even when the rows before it have gone. --%>
            <input type="checkbox" form="decide" name="item.${item.getId()}" value="${item.getSha256()}" aria-label="Choose ${item.getName()}" disabled="${!mayDecide.test(item)}">
            <div>
              <a href="/items/${item.getId()}">${item.getName()}</a>
              @if(!item.getDestination().isEmpty())<span class="badge held">to push to the branch</span>@endif
              @template.console.detected(item = item)
              <span class="quiet">${Labels.of(item.getKind())}, ${ReportText.size(item.getSize())} · held by ${item.getRule()}@if(item.getApproversCount() > 0) for ${String.join(", ", item.getApproversList())}@endif until ${Pages.time(item.getExpiresAt())}</span>
              @if(item.getKind() == ArtifactKind.ARTIFACT_KIND_SCREENSHOT)
                @template.console.picture(item = item)
              @elseif(texts.containsKey(item.getId()))
                <pre>${texts.get(item.getId())}</pre>
              @else
                <p class="unshown">Its content is not shown here. Open it before you approve it.</p>
              @endif
            </div>
          </article>
        @endfor
      </section>
    @endfor
    @if(byJob.values().stream().flatMap(List::stream).anyMatch(mayDecide))
      <form id="decide" method="post" action="/decide">
        @template.console.decide(page = page)
      </form>
    @else
      <p class="card">You may read these and not decide on them. That needs the approver role, and one of the rule's groups if it names any.</p>
    @endif
  @endif
`)
