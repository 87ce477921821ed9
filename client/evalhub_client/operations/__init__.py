"""Every operation's options, declared once for its form, its endpoint and its command."""
