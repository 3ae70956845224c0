const MENU_HEIGHT = 70 // pixels
const PATIENCE = 3000 // milliseconds

export default function ({ data, parentElement }) {
  const holder = parentElement.querySelector(".holder")
  const main = document.querySelector('[data-testid="stMain"]')
  if (holder.dataset.occasion === data.occasion) return
  holder.dataset.occasion = data.occasion
  if (data.toTop) return main.scrollTo(0, 0)

  // What follows may still be on its way, and until then the page is too short to scroll so far.
  const growing = new ResizeObserver(() => {
    const top = main.scrollTop + holder.getBoundingClientRect().top - MENU_HEIGHT
    main.scrollTo(0, top)
    if (!holder.isConnected || main.scrollTop >= top - 1) growing.disconnect()
  })
  growing.observe(main.querySelector('[data-testid="stMainBlockContainer"]'))
  setTimeout(() => growing.disconnect(), PATIENCE)
}
