"""The one lead sheet that the terminal, the text chart, the page and MusicXML draw."""
