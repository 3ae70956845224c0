// The form of a FROC study. Edits wait in a list until the server has confirmed them, so that none is lost on the way.
export default function ({ data, parentElement, setTriggerValue }) {
  const holder = parentElement.querySelector(".holder")
  holder.pending = (holder.pending ?? []).filter((edit) => edit.id > data.done)

  const send = (action, at, text = "") => {
    holder.lastId = Math.max((holder.lastId ?? 0) + 1, Date.now())
    holder.pending.push({ id: holder.lastId, action, at, text })
    setTriggerValue("picked", holder.pending)
  }
  const isDirty = (box) => box.value !== box.defaultValue
  const commit = (box) => {
    if (!isDirty(box)) return
    box.defaultValue = box.value
    send("type", box.dataset.at, box.value)
  }
  const partsOf = (root) => [...root.querySelectorAll("[data-at]")]
  const find = (at) => holder.querySelector(`[data-at="${at}"]`)

  // Boxes are updated in place where possible, so that the cursor and half-typed text stay.
  const fresh = document.createElement("div")
  fresh.innerHTML = data.html
  const old = partsOf(holder)
  if (holder.pending.length === 0 || old.length === 0) {
    const updated = partsOf(fresh)
    if (old.length === updated.length && old.every((part, at) => part.dataset.at === updated[at].dataset.at)) {
      old.forEach((part, at) => update(part, updated[at]))
    } else {
      rebuild()
    }
  }

  function update(part, updated) {
    const typed = part.tagName === "INPUT" && isDirty(part) ? part.value : null
    for (const name of ["aria-label", "aria-invalid"]) {
      if (updated.hasAttribute(name)) part.setAttribute(name, updated.getAttribute(name))
    }
    if (part.tagName !== "INPUT") {
      if (part.textContent !== updated.textContent) part.textContent = updated.textContent
    } else if (part.defaultValue !== updated.defaultValue) {
      part.defaultValue = updated.defaultValue
      part.value = typed ?? updated.defaultValue
    }
  }

  function rebuild() {
    const focused = holder.contains(document.activeElement) ? document.activeElement : null
    const typed = focused?.tagName === "INPUT" && isDirty(focused) ? focused.value : null
    const scrolled = holder.querySelector(".counts")?.scrollTop ?? 0
    if (typed !== null) focused.defaultValue = typed // or its removal would commit it
    holder.replaceChildren(...fresh.childNodes)
    holder.querySelector(".counts").scrollTop = scrolled
    const successor = focused && find(focused.dataset.at)
    successor?.focus({ preventScroll: true })
    if (successor && typed !== null) successor.value = typed
  }

  holder.onchange = (event) => commit(event.target)
  for (const box of holder.querySelectorAll("input")) box.onblur = () => commit(box)
  holder.onclick = (event) => {
    if (event.target.tagName !== "BUTTON") return
    const name = event.target.closest(".chip")?.querySelector("input")
    // In a double click, the next name's × has slid under the pointer.
    if (!name || event.detail < 2) send("click", event.target.dataset.at, name?.value)
  }

  // A click on Save comes with the edit that it ends. It waits for that, or the file would lack it.
  const saveButton = () => document.querySelector(".st-key-save-counts button")
  function saveWhenDone() {
    const isBusy = holder.pending.length || !document.querySelector("[data-test-script-state=notRunning]")
    if (holder.isConnected) isBusy ? setTimeout(saveWhenDone, 100) : saveButton()?.click()
  }
  function deferSave(event) {
    if (!holder.isConnected || !event.isTrusted || !saveButton()?.contains(event.target)) return
    event.stopPropagation()
    saveWhenDone()
  }
  removeEventListener("click", window.deferSave, true)
  addEventListener("click", (window.deferSave = deferSave), true)

  holder.onpaste = (event) => {
    const text = event.clipboardData.getData("text/plain")
    if (!/[\t\r\n]/.test(text.trim()) || !/^(count|name) /.test(event.target.dataset.at)) return
    event.preventDefault()
    commit(event.target)
    send("paste", event.target.dataset.at, text)
  }
  holder.onkeydown = (event) => {
    const [kind, place] = (event.target.dataset.at ?? "").split(" ")
    const rows = { Enter: event.shiftKey ? -1 : 1, ArrowDown: 1, ArrowUp: -1 }[event.key]
    if (kind !== "count" || !rows) return
    event.preventDefault()
    commit(event.target)
    const next = find(`count ${Number(place) + 2 * rows}`)
    next?.focus()
    next?.select()
  }
}
