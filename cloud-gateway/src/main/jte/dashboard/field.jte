@param String name
@param String label
@param String value
@param String hint = ""
@param String example = ""
@param int rows = 0
@param boolean required = false
@param boolean secret = false
@param String kept = ""
<div class="field">
  <label for="${name}">${label}</label>
  @if(rows > 0)
    <textarea id="${name}" name="${name}" rows="${Math.clamp(value.lines().count(), rows, 30)}" placeholder="${example}" required="${required}" spellcheck="false" autocomplete="off" aria-describedby="${name}-hint">${value}</textarea>
  @else
    <input id="${name}" name="${name}" type="${secret ? "password" : "text"}" value="${value}" placeholder="${example}" required="${required}" spellcheck="false" autocomplete="${secret ? "new-password" : "off"}" aria-describedby="${name}-hint">
  @endif
  @if(!kept.isEmpty())
    <p><label class="kept"><input type="checkbox" name="kept.${name}" value="${kept}" checked> If this is empty, use what I typed before</label></p>
  @endif
  <p class="quiet" id="${name}-hint">${hint}</p>
</div>
