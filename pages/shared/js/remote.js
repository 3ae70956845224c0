const BUTTONS = { PageUp: ".st-key-demo-previous button", PageDown: ".st-key-demo-next button" }

// It listens ahead of the control that has the focus: a slider or a menu would take these keys for itself.
export default function () {
  function press(event) {
    const button = event.key in BUTTONS && document.querySelector(BUTTONS[event.key])
    if (!button || event.ctrlKey || event.metaKey || event.target.closest?.("textarea")) return
    event.preventDefault()
    event.stopImmediatePropagation()
    button.click()
  }
  removeEventListener("keydown", window.demoRemote, true)
  addEventListener("keydown", (window.demoRemote = press), true)
}
