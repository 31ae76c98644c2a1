"""A Result to text or a picture. Each `as_FORMAT.render` serves every command."""
