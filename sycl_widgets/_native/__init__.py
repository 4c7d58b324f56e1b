"""The compiled core. Its sources are in src_native/; the stubs here give its types."""
