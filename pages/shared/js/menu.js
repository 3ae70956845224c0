export default function ({ data, parentElement, setTriggerValue }) {
  const secure = location.protocol === "https:" ? "; Secure" : ""
  document.cookie = `${data.cookie}; Path=/; SameSite=Lax${secure}`

  // The links are updated in place: one that is replaced between press and release gets no click.
  const holder = parentElement.querySelector(".holder")
  if (!holder.firstChild) holder.innerHTML = data.html
  for (const fresh of new DOMParser().parseFromString(data.html, "text/html").querySelectorAll("a")) {
    const link = holder.querySelector(`[data-page=${fresh.dataset.page}]`)
    link.setAttribute("href", fresh.getAttribute("href"))
    link.setAttribute("aria-current", fresh.getAttribute("aria-current") ?? "false")
    link.onclick = (event) => {
      if (event.ctrlKey || event.metaKey || event.shiftKey) return
      // The server gives the address, since a box that was just typed in may not be in this link yet.
      event.preventDefault()
      setTriggerValue("picked", link.dataset.page)
    }
  }

  if (data.departure && window.lastDeparture !== data.departure.id) {
    window.lastDeparture = data.departure.id
    const address = new URL(data.departure.address, location.href).href
    if (address !== location.href) history.pushState({}, "", address)
    dispatchEvent(new PopStateEvent("popstate"))
    document.querySelector("[data-testid=stMain]").scrollTo(0, 0)
  }
}
