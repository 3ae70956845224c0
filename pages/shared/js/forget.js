export default function ({ data }) {
  if (window.lastForgetting === data.occasion) return
  window.lastForgetting = data.occasion
  try {
    for (const key of data.keys) localStorage.removeItem(key)
  } catch {
    // Storage is switched off, so it holds nothing.
  }
}
