//! The state of a rasterizer as a class of metadata: read from IR as a Rust struct, changed, and written back.
//!
//!     cargo run --example rasterizer

use palisade::ext::{Context, Fault, MetadataClass, Structured};
use palisade::{Module, Result, Source};

#[derive(Clone, Debug, MetadataClass)]
#[ext(name = "lgc.rasterizer.state", rename_all = "camelCase", verify = Self::check)]
struct RasterizerState {
    discard_enable: bool,
    per_sample_shading: bool,
    #[ext(bits = 2)]
    raster_stream: u8,
    #[ext(default = 1, range = 1..=16)]
    samples: u8,
    #[ext(default)]
    cull: Cull,
}

#[derive(Clone, Copy, Debug, Default, Structured)]
#[ext(rename_all = "snake_case")]
enum Cull {
    #[default]
    None,
    Front,
    Back,
}

impl RasterizerState {
    fn check(&self, _: &Module) -> Result<(), Fault> {
        if self.per_sample_shading && self.samples == 1 {
            return Err(Fault::new("this needs more than one sample").in_field("perSampleShading"));
        }
        Ok(())
    }
}

const SHADER: &str = r#"
!lgc.rasterizer.state = !{!0}
!0 = !lgc.rasterizer.state {
  discardEnable: i1 true,
  perSampleShading: i1 false,
  rasterStream: i2 2,
}
"#;

/// The text of the module with multisampling turned on.
fn multisample(text: String) -> Result<String> {
    let mut context = Context::new();
    context.register::<RasterizerState>()?;

    let mut module = context.read(&Source::new("shader.ll", text))?;
    module.verify()?;
    for node in module.named_metadata("lgc.rasterizer.state") {
        if let Some(state) = module.downcast::<RasterizerState>(node) {
            let state = RasterizerState { per_sample_shading: true, samples: 4, cull: Cull::Back, ..state.clone() };
            module.set_node(node, state)?;
        }
    }
    Ok(String::from_utf8_lossy(&module.to_text()?).into_owned())
}

fn main() -> Result<()> {
    print!("{}", multisample(SHADER.into())?);
    if let Err(error) = multisample(SHADER.replace("rasterStream", "rasterSteam")) {
        println!("\nWith a misspelt field:\n{error}");
    }
    Ok(())
}

#[test]
fn the_state_is_changed() {
    let fields =
        r#"discardEnable: i1 true, perSampleShading: i1 true, rasterStream: i2 -2, samples: i8 4, cull: "back""#;
    assert!(multisample(SHADER.into()).unwrap().contains(fields));
}

#[test]
fn the_hook_points_at_its_field() {
    assert_eq!(
        multisample(SHADER.replace("i1 false", "i1 true")).unwrap_err().to_string(),
        "shader.ll:5:3: in !lgc.rasterizer.state: perSampleShading: this needs more than one sample"
    );
}
