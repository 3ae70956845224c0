// Streamlit's sliders report only on release. This reports the places in between, each as soon as the last one's chart
// has arrived, so that neither the server nor the browser falls behind the hand.
const PATIENCE = 1000 // milliseconds, for a chart that is slow to come

export default function ({ parentElement, setTriggerValue }) {
  const holder = parentElement.querySelector(".holder")
  holder.report = (drag) => setTriggerValue("picked", drag)
  if (holder.follow) return

  holder.follow = (event) => {
    if (!holder.isConnected) return removeEventListener("pointerdown", holder.follow, true)
    const slider = event.target.closest?.("[data-testid=stSlider] [role=group]")
    if (!slider) return
    const input = slider.querySelector("input")
    const key = slider.closest("[class*=st-key-control]").className.match(/st-key-(control-\w+)/)[1]
    const start = input.valueAsNumber
    let last = { place: start }
    let frame

    const look = () => {
      frame = requestAnimationFrame(look)
      const isAnswered = !last.id || document.querySelector(`[data-answers="${last.id}"]`)
      if (input.valueAsNumber === last.place || !(isAnswered || performance.now() - last.id > PATIENCE)) return
      last = { key, place: input.valueAsNumber, id: Math.round(performance.now()) }
      holder.report(last)
    }
    const pressed = new AbortController()
    const release = () => {
      pressed.abort()
      cancelAnimationFrame(frame)
      // Anywhere else, the slider reports by itself.
      if (input.valueAsNumber === start && last.place !== start) holder.report({ key, place: start, id: 0 })
    }
    for (const end of ["pointerup", "pointercancel"]) {
      addEventListener(end, release, { capture: true, signal: pressed.signal })
    }
    addEventListener("pointermove", look, { capture: true, once: true, signal: pressed.signal })
  }
  addEventListener("pointerdown", holder.follow, true)
}
