"""The Explain screen. Each panel is a module; `layout` places them and `callbacks` fills them."""
