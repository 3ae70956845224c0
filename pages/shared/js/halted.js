// Until the page's style has loaded, Streamlit shows a Stop button of its own, which ends a run without a word. If a run
// has ended and left our Stop behind, pressing that says so, and offers to go on.
const SETTLING = 600 // milliseconds

export default function () {
  const left = '[data-test-script-state="notRunning"] .st-key-stop-work button'
  let wasLeft = false
  const timer = setInterval(() => {
    const button = document.querySelector(left)
    if (button && wasLeft) button.click()
    wasLeft = Boolean(button) && !wasLeft
  }, SETTLING)
  return () => clearInterval(timer)
}
