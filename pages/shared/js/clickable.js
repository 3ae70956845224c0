export default function ({ data, parentElement, setTriggerValue }) {
  const holder = parentElement.querySelector(".holder")
  const focused = holder.contains(document.activeElement) && document.activeElement.dataset.pick
  holder.innerHTML = data
  for (const button of holder.querySelectorAll("[data-pick]")) {
    button.onclick = () => setTriggerValue("picked", button.dataset.pick)
    if (button.dataset.pick === focused) button.focus()
  }
}
