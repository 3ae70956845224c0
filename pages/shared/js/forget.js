export default function ({ data }) {
  if (window.lastForgetting === data.occasion) return
  window.lastForgetting = data.occasion
  try {
    for (const key of Object.keys(localStorage)) if (key.startsWith(data.prefix)) localStorage.removeItem(key)
  } catch {
    // Storage is switched off, so it holds nothing.
  }
}
