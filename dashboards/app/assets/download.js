// A button of downloads/buttons.py: posts its order, then saves the answer or says why there is none.
export default function ({ data, parentElement }) {
    const button = parentElement.querySelector("button")
    const message = parentElement.querySelector("p")
    button.textContent = data.label
    button.className = data.primary ? "primary" : ""
    button.onclick = async () => {
        button.disabled = true
        message.textContent = ""
        try {
            const answer = await fetch(data.path, { method: "POST", body: data.order })
            if (answer.ok) await save(answer)
            else message.textContent = answer.status === data.refused ? await answer.text() : data.failed
        } catch {
            message.textContent = data.failed
        }
        button.disabled = false
    }
}

async function save(answer) {
    const link = document.createElement("a")
    link.download = decodeURIComponent(answer.headers.get("Content-Disposition").split("''")[1])
    link.href = URL.createObjectURL(await answer.blob())
    link.click()
    setTimeout(() => URL.revokeObjectURL(link.href), 10_000)
}
