@import dev.postern.proto.ArtifactKind
@import dev.postern.proto.console.Item
@import dev.postern.proto.console.JobFacts
@import dev.postern.support.document.Labels
@import dev.postern.support.page.Pages
@import dev.postern.support.page.Words
@import java.util.List
@param dev.postern.controller.console.Frame frame
@param java.util.Map<JobFacts, List<Item>> byJob
@param int total
@param java.util.function.Predicate<Item> mayDecide
@param String done
@template.console.layout(frame = frame, title = "Waiting for approval", content = @`
  @if(!done.isEmpty())
    <p class="card" role="status">${done}</p>
  @endif
  @if(total == 0)
    <p class="card">Nothing waits. An artifact appears here when a rule of the policy holds it.</p>
  @else
    <p class="quiet">${total} held, oldest first. An approved item leaves exactly as you see it here.</p>
    <form method="post" action="/decide">
      @for(var job : byJob.entrySet())
        <section class="card">
          <h3>${job.getKey().getRepository()}</h3> <code>${job.getKey().getRef()}</code>
          <p class="quiet">For ${job.getKey().getCaller()} · <a href="/jobs/${job.getKey().getJob()}">Full report of job ${job.getKey().getJob()}</a></p>
          <table class="rows">
            <tr><th></th><th>Item</th><th>Detected</th><th>Rule</th><th>Expires</th></tr>
            @for(Item item : job.getValue())
              <tr>
                <td><input type="checkbox" name="item" value="${item.getId()} ${item.getSha256()}" aria-label="Choose ${item.getName()}" disabled="${!mayDecide.test(item)}"></td>
                <td>
                  <a href="/items/${item.getId()}">${item.getName()}</a> <span class="quiet">${Labels.of(item.getKind())}, ${Words.size(item.getSize())}</span>
                  @if(!item.getDestination().isEmpty())<span class="badge held">to push to the branch</span>@endif
                  @if(item.getKind() == ArtifactKind.ARTIFACT_KIND_SCREENSHOT)
                    <img class="thumbnail" src="/items/${item.getId()}/content" alt="Preview of ${item.getName()}" loading="lazy">
                  @endif
                </td>
                <td>@for(String name : item.getDetectedList())<span class="badge error">${name}</span>@endfor</td>
                <td>${item.getRule()} @if(item.getApproversCount() > 0)<span class="quiet">for ${String.join(", ", item.getApproversList())}</span>@endif</td>
                <td class="tight quiet">${Pages.time(item.getExpiresAt())}</td>
              </tr>
            @endfor
          </table>
        </section>
      @endfor
      @if(byJob.values().stream().flatMap(List::stream).anyMatch(mayDecide))
        @template.console.decide(frame = frame)
      @else
        <p class="card">You may read these and not decide on them. That needs the approver role, and one of the rule's groups if it names any.</p>
      @endif
    </form>
  @endif
`)
