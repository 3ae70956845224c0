// Streamlit's own boxes tell of their text only when they lose the focus. These keep every keystroke.
const PAUSE = 500 // milliseconds without typing, after which the server is told
const POLL = 50
const FORM = `
  <style>
    .hand-in { display: grid; grid-template-columns: 1fr 2fr; gap: .3rem 1rem; font-size: .875rem; }
    .hand-in label { display: flex; flex-direction: column; gap: .15rem; min-width: 0; }
    .hand-in label:has(textarea) { grid-area: 1 / 2 / 3 / 3; }
    .hand-in :is(input, textarea) { font: inherit; color: inherit; background: var(--st-secondary-background-color);
      border: 0; border-radius: .5rem; padding: .4rem .7rem; flex: 1; width: 100%; }
    .hand-in textarea { resize: vertical; flex: auto; }
    .hand-in footer { grid-column: 1 / -1; display: flex; flex-wrap: wrap; align-items: baseline; gap: 0 .6rem; }
    .hand-in button { font: inherit; color: inherit; background: none; border: 0; padding: 0; cursor: pointer;
      text-decoration: underline; }
    @media (max-width: 640px) { .hand-in { display: flex; flex-direction: column; font-size: 1rem; } }
  </style>
  <div class="hand-in">
    <label>Title of the report <input name="title" maxlength="200" autocomplete="off"></label>
    <label>Your name <input name="name" maxlength="200" autocomplete="off"></label>
    <label>Notes <textarea name="notes" rows="3"
      placeholder="What you checked, what you found, what you changed, and why you stopped."></textarea></label>
    <footer><p class="small essential"></p><button type="button">Clear my name and notes</button></footer>
  </div>`
const KEPT = "These stay in this browser, with a title and notes for each data set, until you delete them. No link holds them."
const NOT_KEPT = "This browser's storage is off or full, so a reload will lose these."
const CONFIRM = "Delete your name, and the titles and notes of all data sets, from this browser?"

export default function ({ data, parentElement, setStateValue }) {
  const holder = parentElement.querySelector(".holder")
  if (!holder.firstChild) holder.innerHTML = FORM
  holder.data = data
  holder.listening?.abort()
  const { signal } = (holder.listening = new AbortController())
  const boxes = Object.entries(data.keys).map(([name, key]) => [holder.querySelector(`[name=${name}]`), key])
  const remark = holder.querySelector("p")
  remark.textContent ||= KEPT
  holder.querySelector("[name=title]").placeholder = data.usualTitle

  const withStorage = (use) => {
    try {
      use(localStorage)
    } catch {
      remark.textContent = NOT_KEPT
    }
  }
  const isTold = () => boxes.every(([box, key]) => box.value.toWellFormed() === holder.data.known[key])
  const tell = () => {
    if (!isTold()) setStateValue("held", Object.fromEntries(boxes.map(([box, key]) => [key, box.value.toWellFormed()])))
  }

  for (const [box, key] of boxes) {
    if (box.dataset.key !== key) {
      box.dataset.key = key
      box.value = data.known[key]
      withStorage((storage) => (box.value = storage.getItem(key) ?? ""))
    }
    box.oninput = () => {
      withStorage((storage) => (box.value ? storage.setItem(key, box.value) : storage.removeItem(key)))
      clearTimeout(holder.timer)
      holder.timer = setTimeout(tell, PAUSE)
    }
    const follow = (event) => {
      if (event.key !== key) return
      box.value = event.newValue ?? ""
      tell()
    }
    addEventListener("storage", follow, { signal }) // another tab has changed it
  }
  tell()

  holder.querySelector("button").onclick = () => {
    if (!confirm(CONFIRM)) return
    withStorage((storage) => {
      for (const key of Object.keys(storage)) if (key.startsWith(data.prefix)) storage.removeItem(key)
    })
    for (const [box] of boxes) box.value = ""
    tell()
  }

  // A report that is asked for right after typing waits until the server has the last words.
  const isReady = () => isTold() && document.querySelector("[data-test-script-state=notRunning]")
  const reportButton = () =>
    [...document.querySelectorAll("[data-testid=stDownloadButton] button")].find((each) => /Report/.test(each.innerText))
  const holdBack = (event) => {
    if (!reportButton()?.contains(event.target) || isReady()) return
    event.stopPropagation()
    tell()
    clearInterval(holder.waiting)
    holder.waiting = setInterval(() => {
      if (holder.isConnected && !isReady()) return
      clearInterval(holder.waiting)
      if (holder.isConnected) reportButton()?.click()
    }, POLL)
  }
  document.addEventListener("click", holdBack, { capture: true, signal })
  return () => holder.listening.abort()
}
