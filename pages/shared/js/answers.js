// One entry for each question, so that two tabs never overwrite each other's answers.
export default function ({ data, setStateValue }) {
  const written = (window.progressWritten ??= new Set())
  const keys = () => Object.keys(localStorage).filter((key) => key.startsWith(data.prefix))

  function firstWasRight(key) {
    try {
      const stored = JSON.parse(localStorage.getItem(key)).first_was_right
      return typeof stored === "boolean" ? stored : undefined
    } catch {
      return undefined // there is no entry, or a damaged one
    }
  }

  function write({ key, text }) {
    if (!key) return keys().forEach((each) => localStorage.removeItem(each))
    const attempt = JSON.parse(text)
    attempt.first_was_right = firstWasRight(data.prefix + key) ?? attempt.first_was_right
    localStorage.setItem(data.prefix + key, JSON.stringify(attempt))
  }

  function tell() {
    let stored
    try {
      for (const change of data.changes.filter((each) => !written.has(each.id))) {
        write(change)
        written.add(change.id)
      }
      stored = keys().map((key) => [key.slice(data.prefix.length), localStorage.getItem(key)])
    } catch {
      if (!data.isOff) setStateValue("held", { isOff: true })
      return
    }
    const isKnown = stored.length === Object.keys(data.stored).length && stored.every(([key, text]) => data.stored[key] === text)
    if (!isKnown || data.changes.length) {
      setStateValue("held", { stored: Object.fromEntries(stored), written: data.changes.map((each) => each.id) })
    }
  }

  tell()
  window.progressListening?.abort()
  const listening = (window.progressListening = new AbortController())
  addEventListener("storage", tell, { signal: listening.signal }) // another tab has answered
  return () => listening.abort()
}
