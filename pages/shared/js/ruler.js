const TOLERANCE = 6 // pixels
const SETTLING = 120 // milliseconds

export default function ({ data, parentElement, setTriggerValue }) {
  const holder = parentElement.querySelector(".holder")
  let timer
  const report = () => {
    const width = holder.clientWidth
    if (width && Math.abs(width - data) > TOLERANCE) setTriggerValue("picked", width)
  }
  holder.observer?.disconnect()
  holder.observer = new ResizeObserver(() => {
    clearTimeout(timer)
    timer = setTimeout(report, SETTLING)
  })
  holder.observer.observe(holder)
  return () => holder.observer.disconnect()
}
