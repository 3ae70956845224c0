export default function ({ data, parentElement }) {
  const holder = parentElement.querySelector(".holder")
  if (holder.dataset.occasion !== data) {
    holder.dataset.occasion = data
    document.querySelector('[data-testid="stMain"]').scrollTo(0, 0)
  }
}
